from rbmcourse.cli import main

main()

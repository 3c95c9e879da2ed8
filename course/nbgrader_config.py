"""nbgrader's settings for this course.

nbgrader reads this file when you run it in this folder, or when JUPYTER_CONFIG_PATH
names this folder.
"""

from pathlib import Path

from rbmcourse.grading.configuration import configure

c = get_config()  # type: ignore[name-defined]  # noqa: F821
configure(c, Path(__file__).resolve().parent)

c.CourseDirectory.course_id = "capacity"

# Files for students that no notebook names. docs/privacy.md says what goes to whom.
# c.Course.files = ["notebooks/data/*.csv"]

# Limits on students' code. docs/grading.md gives their meaning and their defaults.
# c.ExecuteChecks.timeout = 60
# c.ExecuteChecks.notebook_timeout = 600
# c.ExecuteChecks.memory_mb = 4000
# c.ExecuteChecks.output_mb = 10

# Late work, once the assignment has a due date: "zero", or "per_day" with a percentage.
# c.LateSubmissionPlugin.penalty_method = "per_day"
# c.LateSubmissionPlugin.percent_per_day = 10

# For release_assignment, fetch_assignment, submit and collect on a shared machine: a
# folder that everyone can read and write. It is course/exchange otherwise.
# c.Exchange.root = "/srv/nbgrader/exchange"

"""Making a course, and what goes out to students: releases, handouts, Colab."""

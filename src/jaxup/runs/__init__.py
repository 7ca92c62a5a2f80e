"""Run a project on real releases: environments, copies of the project, commands and test outcomes."""

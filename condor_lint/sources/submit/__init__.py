"""Submit files, as kinds of job."""

"""Files to lines and tables, and Moses tokenising."""

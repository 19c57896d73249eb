"""The plan page and the state graph."""

"""Find and load the classes that users name in their options."""

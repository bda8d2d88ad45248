"""The workbench's stylesheets."""

"""Staff's doors. Importing a module registers its pages."""

"""What the pages share: the shell, the user's state, controls and drawing."""

"""The page, the site and the app. They read stored results."""

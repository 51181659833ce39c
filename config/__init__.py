"""Settings, URLs and everything else that joins the apps."""

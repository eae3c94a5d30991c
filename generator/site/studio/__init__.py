"""The studio's files in the site. What runs in the browser is `generator.studio`."""

setUpTheme();
setUpViews();
setUpControls();
setUpSheet();
setUpGestures();
setUpHistory();

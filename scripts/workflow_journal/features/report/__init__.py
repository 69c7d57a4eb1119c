"""The whole journal as one HTML page. Its markup, style and script are in templates/report/."""

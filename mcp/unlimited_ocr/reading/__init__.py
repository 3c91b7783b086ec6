"""The one reading path: `ocr_image`, `fetch_content` and the command line all come through here."""

"""Draw images and PDFs whose text is known."""

import io

from PIL import Image, ImageDraw, ImageFont


def picture(text, size=None, ink="black", paper="white", mode="RGB", font=None, px=26):
    font = ImageFont.truetype(font, px) if font else ImageFont.load_default(px)
    box = ImageDraw.Draw(Image.new("L", (1, 1))).multiline_textbbox((0, 0), text, font, spacing=14)
    image = Image.new(mode, size or (int(box[2]) + 60, int(box[3]) + 60), paper)
    ImageDraw.Draw(image).multiline_text((30, 30), text, ink, font, spacing=14)
    return image


def encoded(image, kind="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def pdf(*pages):
    """A page is text, a picture that fills it, or both as a pair. Text may be (size, line)s."""
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"",
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    kids = []

    def add(entries, data=None):
        stream = b"" if data is None else b"stream\n%s\nendstream" % data
        objects.append(b"<<%s/Length %d>>%s" % (entries.encode(), len(data or b""), stream))
        return f"{len(objects)} 0 R"

    for page in pages:
        text, image = page if isinstance(page, tuple) else (page, None)
        text, image = ("", text) if isinstance(text, Image.Image) else (text, image)
        lines = [(11, line) for line in text.splitlines()] if isinstance(text, str) else text
        content = "".join(f"/F {size} Tf 0 -{size * 1.4} Td ({line}) Tj " for size, line in lines)
        content, resources = f"BT 60 760 Td {content} ET", "/Font<</F 3 0 R>>"
        width, height = (612, 792) if lines or not image else (side * 0.36 for side in image.size)
        if image:
            shape = f"/Width {image.width}/Height {image.height}/ColorSpace/DeviceRGB"
            entries = f"/Subtype/Image{shape}/BitsPerComponent 8/Filter/DCTDecode"
            resources += f"/XObject<</I {add(entries, encoded(image, 'JPEG', quality=85))}>>"
            corner = "60 300" if lines else "0 0"
            content += f" q {image.width * 0.36} 0 0 {image.height * 0.36} {corner} cm /I Do Q"
        body = f"/Contents {add('', content.encode())}/Resources<<{resources}>>"
        kids.append(add(f"/Type/Page/Parent 2 0 R/MediaBox[0 0 {width} {height}]{body}"))
    objects[1] = f"<</Type/Pages/Count {len(kids)}/Kids[{' '.join(kids)}]>>".encode()
    data, table = bytearray(b"%PDF-1.4\n"), b"0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    count = len(objects) + 1
    trailer = b"trailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % (count, len(data))
    return bytes(data) + b"xref\n0 %d\n" % count + table + trailer

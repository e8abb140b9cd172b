"""Small PDFs, written by hand so that a test says where each line is printed."""

FONTS = {"plain": "Helvetica", "bold": "Helvetica-Bold", "code": "Courier"}
SCAN = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> /U <{'22' * 32}> >> /ID [<00> <00>]"


def line(text, y, size=10, font="plain", x=72):
    return f"BT /{font} {size} Tf {x} {y} Td ({text}) Tj ET\n"


def pdf(*pages, bookmarks=(), trailer=""):
    """A file of these pages' content, with bookmarks given as (title, page, top)."""
    fonts = " ".join(f"/{key} << /Type /Font /Subtype /Type1 /BaseFont /{name} >>" for key, name in FONTS.items())
    first = 4 + 2 * len(pages)
    kids = " ".join(f"{4 + 2 * place} 0 R" for place in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R /Outlines 3 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 612 792] >>",
        f"<< /First {first} 0 R >>" if bookmarks else "<< >>",
    ]
    for content in pages:
        objects += [
            f"<< /Type /Page /Parent 2 0 R /Resources << /Font << {fonts} >> >> /Contents {len(objects) + 2} 0 R >>",
            f"<< /Length {len(content)} >>\nstream\n{content}\nendstream",
        ]
    for place, (title, page, top) in enumerate(bookmarks, 1):
        following = f"/Next {first + place} 0 R" if place < len(bookmarks) else ""
        objects.append(f"<< /Title ({title}) /Dest [{2 + 2 * page} 0 R /XYZ 0 {top} 0] {following} >>")
    text, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    end = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {trailer} >>\nstartxref\n{len(text)}\n%%EOF\n"
    return (text + table + end).encode("latin-1")

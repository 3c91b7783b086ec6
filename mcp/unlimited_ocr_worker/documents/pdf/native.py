"""The PDFium calls that are made for every word or object of a page.

They are bound here with plain addresses for handles, which can be compared and used as keys, and
which ctypes passes about three times as fast as pypdfium2's typed pointers.
"""

from __future__ import annotations

import ctypes
from ctypes import c_double, c_int, c_void_p
from typing import Any

import pypdfium2.raw as raw


def address(handle: Any) -> int:
    return ctypes.cast(handle, c_void_p).value or 0


def _bind(name: str, result: Any, *arguments: Any) -> Any:
    return ctypes.PYFUNCTYPE(result, *arguments)(address(getattr(raw, name)))


_P = c_void_p
text_object = _bind("FPDFText_GetTextObject", _P, _P, c_int)
loose_box = _bind("FPDFText_GetLooseCharBox", c_int, _P, c_int, _P)
ink_box = _bind("FPDFText_GetCharBox", c_int, _P, c_int, _P, _P, _P, _P)
origin = _bind("FPDFText_GetCharOrigin", c_int, _P, c_int, _P, _P)
text_matrix = _bind("FPDFText_GetMatrix", c_int, _P, c_int, _P)
font_size = _bind("FPDFText_GetFontSize", c_double, _P, c_int)
font = _bind("FPDFTextObj_GetFont", _P, _P)
render_mode = _bind("FPDFTextObj_GetTextRenderMode", c_int, _P)

count_objects = _bind("FPDFPage_CountObjects", c_int, _P)
page_object = _bind("FPDFPage_GetObject", _P, _P, c_int)
count_form_objects = _bind("FPDFFormObj_CountObjects", c_int, _P)
form_object = _bind("FPDFFormObj_GetObject", _P, _P, ctypes.c_ulong)
kind = _bind("FPDFPageObj_GetType", c_int, _P)
bounds = _bind("FPDFPageObj_GetBounds", c_int, _P, _P, _P, _P, _P)
matrix = _bind("FPDFPageObj_GetMatrix", c_int, _P, _P)
fill_colour = _bind("FPDFPageObj_GetFillColor", c_int, _P, _P, _P, _P, _P)
stroke_colour = _bind("FPDFPageObj_GetStrokeColor", c_int, _P, _P, _P, _P, _P)
stroke_width = _bind("FPDFPageObj_GetStrokeWidth", c_int, _P, _P)
set_active = _bind("FPDFPageObj_SetIsActive", c_int, _P, c_int)
count_marks = _bind("FPDFPageObj_CountMarks", c_int, _P)
mark = _bind("FPDFPageObj_GetMark", _P, _P, ctypes.c_ulong)
mark_name = _bind("FPDFPageObjMark_GetName", c_int, _P, _P, ctypes.c_ulong, _P)
mark_string = _bind(
    "FPDFPageObjMark_GetParamStringValue", c_int, _P, ctypes.c_char_p, _P, ctypes.c_ulong, _P
)
image_data = _bind("FPDFImageObj_GetImageDataRaw", ctypes.c_ulong, _P, _P, ctypes.c_ulong)

draw_mode = _bind("FPDFPath_GetDrawMode", c_int, _P, _P, _P)
count_segments = _bind("FPDFPath_CountSegments", c_int, _P)
segment = _bind("FPDFPath_GetPathSegment", _P, _P, c_int)
segment_point = _bind("FPDFPathSegment_GetPoint", c_int, _P, _P, _P)
segment_kind = _bind("FPDFPathSegment_GetType", c_int, _P)
clip = _bind("FPDFPageObj_GetClipPath", _P, _P)
count_clip_paths = _bind("FPDFClipPath_CountPaths", c_int, _P)
count_clip_segments = _bind("FPDFClipPath_CountPathSegments", c_int, _P, c_int)
clip_segment = _bind("FPDFClipPath_GetPathSegment", _P, _P, c_int, c_int)


def results(kind: Any, count: int) -> tuple[Any, tuple[int, ...]]:
    """Return an array for a call to fill, and the address of each of its members."""
    values = (kind * count)()
    step = ctypes.sizeof(kind)
    return values, tuple(ctypes.addressof(values) + step * index for index in range(count))

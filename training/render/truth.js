// Read from the DOM what a screenshot of the page shows. Boxes are [x0, y0, x1, y1] in CSS pixels.
() => {
  const context = document.createElement("canvas").getContext("2d");
  const truth = { runs: [], symbols: [], areas: [], rules: [], ignored: [] };
  const boxOf = (rect) => [rect.left, rect.top, rect.right, rect.bottom];
  const meet = (a, b) => a.map((value, i) => (i < 2 ? Math.max : Math.min)(value, b[i]));
  const area = (box) => Math.max(box[2] - box[0], 0) * Math.max(box[3] - box[1], 0);
  const panes = [...document.querySelectorAll("[data-pane]")];
  const paneBoxes = panes.map((pane) => boxOf(pane.getBoundingClientRect()));
  const shown = (box, view) =>
    (area(meet(box, view.clip)) - Math.max(0, ...view.covers.map((c) => area(meet(box, c))))) /
    area(box);

  const fonts = new Map();
  function measure(style) {
    const font = `${style.fontStyle} ${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
    if (!fonts.has(font)) {
      context.font = font;
      const ascent = context.measureText("H").fontBoundingBoxAscent;
      context.font = font.replace(style.fontSize, "100px");
      const [capital, small] = [..."Hx"].map((c) => context.measureText(c).actualBoundingBoxAscent);
      const size = (parseFloat(style.fontSize) * (capital / 71 + small / 53)) / 2;
      fonts.set(font, { ascent, size });
    }
    return fonts.get(font);
  }

  const range = document.createRange();
  function readText(node, style, view) {
    range.selectNodeContents(node);
    if (!area(meet(boxOf(range.getBoundingClientRect()), view.clip))) return;
    const { ascent, size } = measure(style);
    const styles = [...view.styles];
    if (style.fontFamily.includes("DejaVu Sans Mono")) styles.push("mono");
    if (style.fontWeight >= 600) styles.push("bold");
    let run, offset = 0;
    for (const character of node.data) {
      range.setStart(node, offset);
      range.setEnd(node, (offset += character.length));
      const rect = range.getBoundingClientRect();
      if (!rect.width) continue;
      const y = rect.top + ascent;
      const body = [rect.left, y - 0.7 * size, rect.right, y];
      const share = shown(body, view);
      if (share < 0.72) { // a sliver of a line is no text
        if (share > 0.4 && character.trim()) truth.ignored.push(body);
        continue;
      }
      if (run?.y !== y) truth.runs.push((run = { y, size, styles, glyphs: [] }));
      run.glyphs.push([character, rect.left, rect.right]);
    }
  }

  function addRule(box, view) {
    box = meet(box, view.clip);
    if (box[2] >= box[0] && box[3] >= box[1]) truth.rules.push([box, view.covers]);
  }

  // An edge shows where an element has a border, or another colour than what lies behind it.
  function readEdges(element, style, [x0, y0, x1, y1], view) {
    const filled = !/^rgba.*, 0\)$/.test(style.backgroundColor);
    const differs = filled && style.backgroundColor !== view.paper;
    if (filled) view.paper = style.backgroundColor;
    if (style.display.startsWith("inline") || element.tagName === "SPAN") return;
    if ("band" in element.dataset || element.closest(".view-lines, .view-overlays, .xterm")) return;
    const sides = { Top: [x0, y0, x1, y0], Bottom: [x0, y1, x1, y1] };
    Object.assign(sides, { Left: [x0, y0, x0, y1], Right: [x1, y0, x1, y1] });
    for (const [side, edge] of Object.entries(sides))
      if (differs || parseFloat(style[`border${side}Width`])) addRule(edge, view);
  }

  function visit(element, outer) {
    const style = getComputedStyle(element);
    if (style.display === "none" || style.visibility === "hidden" || style.opacity === "0") return;
    const box = boxOf(element.getBoundingClientRect());
    const view = { ...outer };
    const { dataset } = element;
    if (area(box) && !area(meet(box, view.clip)) && style.position === "static") return;
    if ("pane" in dataset)
      view.covers = paneBoxes.slice(panes.indexOf(element) + 1).filter((b) => area(meet(b, box)));
    if ("symbol" in dataset || element.matches(".codicon, .d2h-icon")) {
      const share = shown(box, view);
      if (share > 0.99) truth.symbols.push([dataset.symbol ?? "", box]);
      else if (share > 0) truth.ignored.push(box);
      return;
    }
    if (dataset.area && shown(box, view) > 0.3) truth.areas.push([dataset.area, meet(box, view.clip)]);
    if (dataset.rule) {
      const [x, y] = [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2];
      return addRule(dataset.rule === "down" ? [x, box[1], x, box[3]] : [box[0], y, box[2], y], view);
    }
    if (element.tagName === "svg") return;
    readEdges(element, style, box, view);
    if (style.overflowX !== "visible" && style.display !== "inline") view.clip = meet(view.clip, box);
    if ("raised" in dataset) view.styles = [...view.styles, "raised"];
    if (style.textDecorationStyle === "wavy") view.styles = [...view.styles, "wavy"];
    if (style.textDecorationLine.includes("line-through")) view.styles = [...view.styles, "struck"];
    const slotted = element.assignedNodes?.({ flatten: true });
    for (const child of slotted ?? (element.shadowRoot ?? element).childNodes) {
      if (child.nodeType === Node.TEXT_NODE) readText(child, style, view);
      else if (child.nodeType === Node.ELEMENT_NODE) visit(child, view);
    }
  }

  const clip = [0, 0, innerWidth, innerHeight];
  visit(document.getElementById("screen") ?? document.body, { clip, covers: [], styles: [], paper: "" });
  return JSON.stringify(truth);
}

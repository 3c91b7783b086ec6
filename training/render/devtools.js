// Set DevTools in our fonts, hide the text that the DOM cannot place, and label its symbols.
(fonts) => {
  const [sans, mono] = fonts.map((font) => font.match(/font-family:([^;]*)/)[1]);
  window.ours ??= new CSSStyleSheet();
  ours.replaceSync(`
    * { --default-font-family: ${sans} !important; --monospace-font-family: ${mono} !important;
        --source-code-font-family: ${mono} !important; caret-color: transparent !important;
        text-overflow: clip !important; text-transform: none !important; transition: none !important }
    *::before, *::after, *::placeholder, input { -webkit-text-fill-color: transparent !important }
    devtools-icon::before { content: none }`);
  const states = { "cross-circle-filled": "✗", "warning-filled": "⚠" };
  (function prepare(root) {
    if (!root.adoptedStyleSheets.includes(ours)) root.adoptedStyleSheets.push(ours);
    for (const element of root.querySelectorAll("*")) {
      const { dataset } = element;
      if (element.matches("devtools-icon")) dataset.symbol = states[element.name] ?? "";
      if (element.matches("input[type=checkbox]")) dataset.symbol = element.checked ? "[x]" : "[ ]";
      if (element.matches("[role=tab].selected, li.selected > .selection")) dataset.area = "selected";
      if (element.matches("tr, td, li, li *, .console-message-wrapper")) dataset.band = "";
      if (element.shadowRoot) prepare(element.shadowRoot);
    }
  })(document);
}

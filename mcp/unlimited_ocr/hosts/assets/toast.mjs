// Show the user what the model was given in place of an image, so that they can catch a misread.
const MAX_LINES = 12
const MAX_LINE_CHARS = 100
const MAX_HEADER_CHARS = 600
const [SHOWN_MS, WARNING_MS] = [8000, 20_000]

// In opencode 2, only the part of a plugin that runs in the terminal can show a toast.
export const EVENTS = { id: "unlimited-ocr", methods: {}, events: { read: { schema: { type: "object" } } } }

const shortened = (text, most) => (text.length > most ? `${text.slice(0, most)}…` : text)

function summary({ header, text, failure }, most) {
  if (failure) return shortened(`Not read: ${failure}`, MAX_HEADER_CHARS)
  const lines = text.split("\n").filter((line) => line.trim() && !line.startsWith("```"))
  const shown = lines.slice(0, most).map((line) => shortened(line, MAX_LINE_CHARS))
  const rest = lines.length > most ? [`… and ${lines.length - most} more lines`] : []
  return [shortened(header, MAX_HEADER_CHARS), ...shown, ...rest].join("\n")
}

// One toast for all the readings, since each replaces the one before.
export function toastOf(readings) {
  // A header ends with its facts, in brackets, unless it has something to add.
  const noted = readings.some(({ header }) => !header?.endsWith("]"))
  const most = Math.floor(MAX_LINES / readings.length)
  return {
    title: "What the model was given",
    message: readings.map((reading) => summary(reading, most)).join("\n\n"),
    variant: noted ? "warning" : "info",
    duration: noted ? WARNING_MS : SHOWN_MS,
  }
}

export default {
  id: "unlimited-ocr-toast",
  setup: ({ client, ui }) =>
    client.rpc(EVENTS).events.on("read", ({ data: { sessionID, ...toast } }) => {
      // Every terminal shares one service, and so hears of every session.
      if (ui.router.current().sessionID === sessionID) ui.toast.show(toast)
    }),
}

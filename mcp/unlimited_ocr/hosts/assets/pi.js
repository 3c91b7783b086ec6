// Give Pi the OCR server's tools and commands, and read images for models that cannot see.
import { existsSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { getAgentDir } from "@earendil-works/pi-coding-agent"
import { Client, start, wrap } from "./client.mjs"

// Ctrl+V saves the image, and types its path.
const PASTED = /pi-clipboard-[\w-]+\.\w+/g
const ATTACHED = /<file name="([^"\n]+\.(?:png|jpe?g|gif|webp|bmp))">/gi

const place = (ctx) => ({ cwd: ctx.cwd, env: { PI_CODING_AGENT_DIR: getAgentDir() } })
const isBlind = (ctx) => ctx.model && !ctx.model.input.includes("image")
const dataUrl = ({ mimeType, data }) => `data:${mimeType};base64,${data}`
const asContent = (texts) => texts.map((text) => ({ type: "text", text }))

// Runs the command line. Resolves to whether it succeeded, and what it printed.
function runCli(args, ctx, { signal, onLine } = {}) {
  return new Promise((resolve) => {
    const child = start("cli", args, place(ctx))
    const printed = { lines: [], stdout: [], stderr: [] }
    for (const stream of ["stdout", "stderr"]) {
      createInterface({ input: child[stream] }).on("line", (line) => {
        for (const list of [printed.lines, printed[stream]]) list.push(line)
        onLine?.(line)
      })
    }
    signal?.addEventListener("abort", () => child.kill())
    child.on("error", (error) => {
      const lines = [`${error.message}. Rerun install.`]
      resolve({ ok: false, lines, stdout: [], stderr: lines })
    })
    child.on("close", (status) => resolve({ ok: status === 0, ...printed }))
  })
}

// The server does not read the clipboard, since a model could ask it to. The command line does.
async function readClipboard(ctx) {
  ctx.ui.setStatus("ocr", "Reading the clipboard")
  const { ok, stdout, stderr } = await runCli(["clipboard"], ctx)
  ctx.ui.setStatus("ocr", undefined)
  if (stdout.length) ctx.ui.setEditorText(stdout.join("\n"))
  ctx.ui.notify(stderr.join("\n"), ok ? "info" : stdout.length ? "warning" : "error")
}

async function setUp(_, ctx) {
  if (!(await ctx.ui.confirm("Set up OCR?", "This installs the CPU reader into a private folder, with pip."))) return
  const [dialog, work] = [new AbortController(), new AbortController()]
  ctx.ui.select("Setting up OCR", ["Cancel"], { signal: dialog.signal }).then(() => dialog.signal.aborted || work.abort())
  const onLine = (line) => ctx.ui.setStatus("ocr", line.trim().slice(0, 100))
  const { ok, lines } = await runCli(["setup"], ctx, { signal: work.signal, onLine })
  dialog.abort()
  ctx.ui.setStatus("ocr", undefined)
  if (ok || work.signal.aborted) ctx.ui.notify(ok ? "OCR is ready." : "Setup was cancelled.", "info")
  else ctx.ui.notify(lines.slice(-8).join("\n"), "error")
}

export default function (pi) {
  let client
  const read = async ({ url, path }) => wrap(await client.read(url, path), path)
  const transcribe = (files) => Promise.all(files.map(read))

  pi.on("session_start", async (_, ctx) => {
    client?.close()
    client = new Client({ name: "pi", version: "1" }, place(ctx))
    for (const { name, description, inputSchema } of (await client.request("tools/list")).tools) {
      const execute = async (_, args, signal, onUpdate) => {
        const onProgress = (text) => onUpdate?.({ content: asContent([text]), details: {} })
        return { content: asContent(await client.call(name, args, { signal, onProgress })), details: {} }
      }
      pi.registerTool({ name, label: name, description, parameters: inputSchema, execute })
    }
  })
  pi.on("session_shutdown", () => client?.close())

  pi.on("input", async ({ text, images = [] }, ctx) => {
    if (!isBlind(ctx)) return
    const named = [...text.matchAll(ATTACHED)].map((match) => match[1])
    const paths = named.length === images.length ? named : []
    const pasted = [...new Set(text.match(PASTED))].map((name) => join(tmpdir(), name)).filter(existsSync)
    const files = [
      ...images.map((image, i) => ({ url: dataUrl(image), path: paths[i] })),
      ...pasted.filter((path) => !paths.includes(path)).map((path) => ({ url: path, path })),
    ]
    if (!files.length) return
    return { action: "transform", text: [text, ...(await transcribe(files))].join("\n"), images: [] }
  })

  pi.on("tool_result", async ({ toolName, input, content }, ctx) => {
    const images = content.filter(({ type }) => type === "image")
    if (!isBlind(ctx) || !images.length) return
    // `read` shrinks the image, and its own text says that the model will not get it.
    const path = toolName === "read" ? input.path : undefined
    const texts = await transcribe(images.map((image) => ({ url: path ?? dataUrl(image), path })))
    return { content: [...content.filter(({ type }) => !path && type !== "image"), ...asContent(texts)] }
  })

  pi.registerCommand("ocr", {
    description: "Put the text of the clipboard's image, or of a file, in the editor: /ocr [path]",
    handler: async (target, ctx) => {
      if (["", "clipboard"].includes(target.trim())) return readClipboard(ctx)
      try {
        const onProgress = (message) => ctx.ui.setStatus("ocr", message)
        const [header, text] = await client.call("ocr_image", { target }, { onProgress, hints: { whole: true } })
        if (text) ctx.ui.setEditorText(text)
        ctx.ui.notify(header, "info")
      } catch (error) {
        ctx.ui.notify(error.message, "error")
      }
      ctx.ui.setStatus("ocr", undefined)
    },
  })
  pi.registerCommand("ocr-setup", { description: "Install the CPU reader", handler: setUp })
  const reports = { "ocr-status": ["Show what OCR can use"], "web-status": ["Show the web's keys and limits", "--web"] }
  for (const [name, [description, ...flags]] of Object.entries(reports)) {
    const handler = async (_, ctx) => {
      const { ok, lines } = await runCli(["status", ...flags], ctx)
      ctx.ui.notify(lines.join("\n"), ok ? "info" : "warning")
    }
    pi.registerCommand(name, { description, handler })
  }
}

// Before each request, replace the images and PDFs that the model cannot take with their text.
import { createHash } from "node:crypto"
import { Client, wrap } from "./client.mjs"
import { EVENTS, toastOf } from "./toast.mjs"

// After a restart, this many of a conversation's posts are read again.
const RECENT_POSTS = 3
const MAX_ORIGINALS = 32

const kindOf = (mime) => (mime?.startsWith("image/") ? "image" : mime === "application/pdf" && "pdf")
const kindAt = (uri) => {
  if (!uri.startsWith("file:")) return kindOf(/^data:([^;,]*)/.exec(uri)?.[1])
  return /\.pdf$/i.test(uri) ? "pdf" : /\.(png|jpe?g|gif|webp)$/i.test(uri) && "image"
}

class Reader {
  // What stood in for each file. It never changes, so the provider's prompt cache holds.
  #texts = new Map()
  // The files of a message or tool call as they were before opencode shrank them.
  #originals = new Map()

  constructor(major, cwd) {
    this.client = new Client({ name: "opencode-plugin", version: `${major}.0` }, { cwd })
  }

  // With `inputsOf`, which tells what the model takes, reading starts while opencode is still shrinking.
  async remember(owner, given, inputsOf) {
    const files = (given ?? []).filter(({ uri }) => uri && kindAt(uri)).map(({ name, uri }) => ({ name, uri }))
    if (!files.length) return
    this.#originals.set(owner, files)
    for (const old of [...this.#originals.keys()].slice(0, -MAX_ORIGINALS)) this.#originals.delete(old)
    const inputs = await inputsOf?.().catch(() => undefined)
    const unseen = files.filter(({ uri }) => inputs && !inputs.includes(kindAt(uri)))
    for (const file of unseen) file.reading = this.client.read(file.uri, file.name)
    // Shrinking blocks this process, so the server must have the files first.
    if (unseen.length) await this.client.request("ping").catch(() => {})
  }

  // The server numbers a message's files. It also keeps the original, for a closer look.
  async #targetOf({ post, url }, original) {
    const digest = createHash("sha256").update(url.slice(url.indexOf(",") + 1), "base64").digest("hex")
    const args = { message: post, digest, original: original === url ? undefined : original }
    return this.client.call("register_attachment", args).then(([target]) => target, () => post)
  }

  async #read(file) {
    const { owner, name, url, path } = file
    const originals = this.#originals.get(owner) ?? []
    const index = originals.findIndex((original) => original.name === name)
    const [original] = index < 0 ? [] : originals.splice(index, 1)
    const [reading, target] = await Promise.all([
      original
        ? (original.reading ?? this.client.read(original.uri, name))
        : this.client.read(url, name, { stored: true, original: path }),
      this.#targetOf(file, original?.uri),
    ])
    return { reading, text: wrap(reading, target) }
  }

  async #mention(file) {
    const target = await this.#targetOf(file)
    return { text: `\n[An earlier attachment. To read it, call ocr_image with target "${target}".]\n` }
  }

  // Each file has: key, post, owner, mime, url, name, path, and put(text) to replace it.
  async replace(files, inputs, show) {
    const unseen = files.filter((file) => !inputs.includes(kindOf(file.mime)))
    const recent = [...new Set(unseen.map((file) => file.post))].slice(-RECENT_POSTS)
    const added = unseen.filter(({ key }) => !this.#texts.has(key))
    const fresh = added.filter(({ owner }) => this.#originals.has(owner))
    for (const file of added) {
      const wanted = fresh.includes(file) || recent.includes(file.post)
      this.#texts.set(file.key, wanted ? this.#read(file) : this.#mention(file))
    }
    for (const file of files) this.#originals.delete(file.owner)
    for (const file of unseen) file.put((await this.#texts.get(file.key)).text)
    const readings = await Promise.all(fresh.map(async ({ key }) => (await this.#texts.get(key)).reading))
    if (readings.length) show(toastOf(readings)).catch(() => {})
  }
}

function* filesInV1(messages) {
  for (const { info, parts } of messages) {
    const readable = ({ mime, url }) => kindOf(mime) && url.startsWith("data:")
    const describe = (key, { mime, url, filename }) => ({ key, post: info.id, mime, url, name: filename })
    for (const [i, part] of parts.entries()) {
      const { id, sessionID, messageID, state } = part
      if (part.type === "file" && readable(part)) {
        const put = (text) => (parts[i] = { id, sessionID, messageID, type: "text", text })
        yield { ...describe(id, part), owner: info.id, path: part.source?.path, put }
      }
      for (const [j, file] of state?.attachments?.entries() ?? []) {
        if (!readable(file) || state.time?.compacted) continue
        const put = (text) => {
          const now = parts[i].state
          const attachments = now.attachments.filter((other) => other !== file)
          parts[i] = { ...part, state: { ...now, attachments, output: now.output + text } }
        }
        yield { ...describe(`${id}/${j}`, file), owner: part.callID, path: state.input?.filePath, put }
      }
    }
  }
}

function* filesInV2(messages) {
  let post
  for (const { id, role, content } of messages) {
    if (role !== "tool") post = id // a tool's result is stored with its call
    const describe = (owner, place, mime, url, name) => ({ key: `${post}/${owner}/${place}`, post, owner, mime, url, name })
    for (const [i, part] of content.entries()) {
      const source = part.media?.source
      if (source?.type === "base64" && kindOf(source.mediaType)) {
        const url = `data:${source.mediaType};base64,${source.data}`
        const put = (text) => (content[i] = { type: "text", text })
        yield { ...describe(post, i, source.mediaType, url, part.filename), put }
      }
      for (const [j, item] of part.result?.type === "content" ? part.result.value.entries() : []) {
        if (item.type !== "file" || !kindOf(item.mime) || !item.uri.startsWith("data:")) continue
        const put = (text) => {
          const value = content[i].result.value.with(j, { type: "text", text })
          content[i] = { ...part, result: { ...part.result, value } }
        }
        yield { ...describe(part.id, j, item.mime, item.uri, item.name), path: item.name, put }
      }
    }
  }
}

async function forV1({ client, directory }) {
  const reader = new Reader(1, directory)
  const originals = (files) => files?.map(({ filename, url }) => ({ name: filename, uri: url }))
  const inputsOf = async ({ providerID, modelID }) => {
    const { providers } = (await client.config.providers()).data
    const input = providers.find(({ id }) => id === providerID)?.models[modelID]?.capabilities.input
    return ["image", "pdf"].filter((kind) => input?.[kind])
  }
  return {
    "chat.message": (_, { message, parts }) => reader.remember(message.id, originals(parts), () => inputsOf(message.model)),
    "tool.execute.after": (call, result) => reader.remember(call.callID, originals(result?.attachments)),
    "experimental.chat.messages.transform": async (_, { messages }) => {
      const files = [...filesInV1(messages)]
      const model = messages.findLast(({ info }) => info.role === "user")?.info.model
      const show = async (body) => client.tui.showToast({ body })
      if (files.length && model) await reader.replace(files, await inputsOf(model), show)
    },
    "tool.execute.before": async (call, { args }) => {
      if (/^(unlimited-)?ocr_ocr_image$/.test(call.tool)) args.session = call.sessionID
    },
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.OPENCODE_SESSION_ID = sessionID
    },
    dispose: async () => reader.client.close(),
  }
}

async function forV2(ctx) {
  if (!ctx.session) return // opencode 1 calls this too
  const reader = new Reader(2, ctx.location.directory)
  const inputsOf = async (model) => {
    const { data } = await ctx.model.list()
    return data.find(({ providerID, id }) => providerID === model.providerID && id === model.id)?.capabilities.input ?? []
  }
  await ctx.session.hook("prompt", ({ sessionID, messageID, prompt }) =>
    reader.remember(messageID, prompt.files, async () => inputsOf((await ctx.session.get({ sessionID })).model)),
  )
  await ctx.tool.hook("execute.after", ({ id, result }) => reader.remember(id, [result?.content ?? []].flat()))
  const rpc = await ctx.rpc?.register(EVENTS, {})
  await ctx.session.hook("context", async ({ sessionID, messages, model }) => {
    const files = [...filesInV2(messages)]
    const show = async (toast) => rpc.events.emit("read", { sessionID, ...toast })
    if (files.length) await reader.replace(files, await inputsOf(model), show)
  })
  return () => reader.client.close()
}

export default { id: "unlimited-ocr", server: forV1, setup: forV2 }

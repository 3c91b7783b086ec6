// Before each request, replace the images and PDFs that the model cannot take with their text.
import { Client, wrap } from "./client.mjs"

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

  constructor(cwd) {
    this.client = new Client("opencode-plugin", { cwd })
  }

  // With `inputsOf`, which tells what the model takes, reading starts while opencode is still shrinking.
  async remember(owner, given, inputsOf) {
    const files = (given ?? []).filter(({ uri }) => uri && kindAt(uri)).map(({ name, uri }) => ({ name, uri }))
    if (!files.length) return
    this.#originals.set(owner, files)
    for (const old of [...this.#originals.keys()].slice(0, -MAX_ORIGINALS)) this.#originals.delete(old)
    const inputs = await inputsOf?.().catch(() => undefined)
    const unseen = files.filter(({ uri }) => inputs && !inputs.includes(kindAt(uri)))
    for (const file of unseen) file.body = this.client.read(file.uri, file.name)
    // Shrinking blocks this process, so the server must have the files first.
    if (unseen.length) await this.client.request("ping").catch(() => {})
  }

  #read({ owner, name, url, path }) {
    const originals = this.#originals.get(owner) ?? []
    const index = originals.findIndex((original) => original.name === name)
    if (index < 0) return this.client.read(url, name, { stored: true, original: path })
    const [{ uri, body }] = originals.splice(index, 1)
    return body ?? this.client.read(uri, name)
  }

  // Each file has: post, owner, target, mime, url, name, path, and put(text) to replace it.
  async replace(files, inputs) {
    const unseen = files.filter((file) => !inputs.includes(kindOf(file.mime)))
    const recent = [...new Set(unseen.map((file) => file.post))].slice(-RECENT_POSTS)
    for (const file of unseen.filter(({ target }) => !this.#texts.has(target))) {
      const text =
        this.#originals.has(file.owner) || recent.includes(file.post)
          ? this.#read(file).then((body) => wrap(body, file.target))
          : `\n[An earlier attachment. To read it, call ocr_image with target "${file.target}".]\n`
      this.#texts.set(file.target, text)
    }
    for (const file of files) this.#originals.delete(file.owner)
    for (const file of unseen) file.put(await this.#texts.get(file.target))
  }
}

function* filesInV1(messages) {
  for (const { info, parts } of messages) {
    let count = 0
    const readable = ({ mime, url }) => kindOf(mime) && url.startsWith("data:")
    const describe = ({ mime, url, filename }) => ({ post: info.id, mime, url, name: filename })
    for (const [i, part] of parts.entries()) {
      const { id, sessionID, messageID, state } = part
      if (part.type === "file" && readable(part)) {
        count++
        const put = (text) => (parts[i] = { id, sessionID, messageID, type: "text", text })
        yield { ...describe(part), owner: info.id, target: id, path: part.source?.path, put }
      }
      for (const file of state?.attachments?.filter(readable) ?? []) {
        const target = `${info.id}:${++count}`
        const put = (text) => {
          const now = parts[i].state
          const attachments = now.attachments.filter((other) => other !== file)
          parts[i] = { ...part, state: { ...now, attachments, output: now.output + text } }
        }
        const path = state.input?.filePath
        if (!state.time?.compacted) yield { ...describe(file), owner: part.callID, target, path, put }
      }
    }
  }
}

function* filesInV2(messages) {
  let post, count
  for (const { id, role, content } of messages) {
    if (role !== "tool") [post, count] = [id, 0] // a tool's result is stored with its call
    const describe = (owner, mime, url, name) => ({ post, target: `${post}:${++count}`, owner, mime, url, name })
    for (const [i, part] of content.entries()) {
      const source = part.media?.source
      if (source?.type === "base64" && kindOf(source.mediaType)) {
        const url = `data:${source.mediaType};base64,${source.data}`
        const put = (text) => (content[i] = { type: "text", text })
        yield { ...describe(post, source.mediaType, url, part.filename), put }
      }
      for (const [j, item] of part.result?.type === "content" ? part.result.value.entries() : []) {
        if (item.type !== "file" || !kindOf(item.mime) || !item.uri.startsWith("data:")) continue
        const put = (text) => {
          const value = content[i].result.value.with(j, { type: "text", text })
          content[i] = { ...part, result: { ...part.result, value } }
        }
        yield { ...describe(part.id, item.mime, item.uri, item.name), path: item.name, put }
      }
    }
  }
}

async function forV1({ client, directory }) {
  const reader = new Reader(directory)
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
      if (files.length && model) await reader.replace(files, await inputsOf(model))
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
  const reader = new Reader(ctx.location.directory)
  const inputsOf = async (model) => {
    const { data } = await ctx.model.list()
    return data.find(({ providerID, id }) => providerID === model.providerID && id === model.id)?.capabilities.input ?? []
  }
  await ctx.session.hook("prompt", ({ sessionID, messageID, prompt }) =>
    reader.remember(messageID, prompt.files, async () => inputsOf((await ctx.session.get({ sessionID })).model)),
  )
  await ctx.tool.hook("execute.after", ({ id, result }) => reader.remember(id, [result?.content ?? []].flat()))
  await ctx.session.hook("context", async ({ messages, model }) => {
    const files = [...filesInV2(messages)]
    if (files.length) await reader.replace(files, await inputsOf(model))
  })
  return () => reader.client.close()
}

export default { id: "unlimited-ocr", server: forV1, setup: forV2 }

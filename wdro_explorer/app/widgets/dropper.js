// The file input covers the whole zone, so the browser itself handles dropping and browsing.
const CHUNK_BYTES = 2e6 // other users' events get their turn between chunks

export function render({model}) {
  const root = document.createElement("div")
  root.innerHTML = `<label for="file"></label>
    <div class="zone"><span>Drop a file here, or <u>browse</u></span><small></small>
    <input id="file" type="file" title=""></div>`
  const [label, status, input] = ["label", "small", "input"].map((tag) => root.querySelector(tag))
  label.textContent = model.label
  let latest = null

  input.onchange = async () => {
    const file = input.files[0]
    if (!file) return
    const {name, size} = (latest = file)
    input.value = "" // so that the same file, once corrected, can be chosen again
    status.textContent = name
    let offset = 0
    do {
      const data = await file.slice(offset, offset + CHUNK_BYTES).arrayBuffer().catch(() => null)
      if (file !== latest) return
      model.send_msg({name, size, offset, data})
      if (data === null) return
      offset += CHUNK_BYTES
    } while (offset < size && size <= model.limit)
  }
  return root
}

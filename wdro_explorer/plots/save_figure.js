// Bokeh's own save tool writes the pixels on screen, which blur on a slide.
export default async ({filename}, tool, _, {index}) => {
  const density = Object.getOwnPropertyDescriptor(window, "devicePixelRatio")
  let picture
  try {
    window.devicePixelRatio = Math.max(3, devicePixelRatio) // which the export is painted at
    picture = index.get_one(tool).parent.export("png")
  } finally {
    Object.defineProperty(window, "devicePixelRatio", density)
  }
  const href = URL.createObjectURL(await picture.to_blob())
  Object.assign(document.createElement("a"), {href, download: filename}).click()
}

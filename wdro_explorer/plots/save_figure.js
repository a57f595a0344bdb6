// Bokeh's own save tool writes the pixels on screen, which blur on a slide.
export default async ({filename}, tool, _, {index}) => {
  const plot = index.get_one(tool).parent
  const screen = Object.getOwnPropertyDescriptor(window, "devicePixelRatio")
  // A legend keeps its symbols as bitmaps, which are also painted at the device's ratio.
  const paintLegends = () => plot.computed_renderer_views.forEach((view) => view._paint_glyphs?.())
  let picture
  try {
    window.devicePixelRatio = Math.max(3, devicePixelRatio)
    paintLegends()
    picture = plot.export("png")
  } finally {
    Object.defineProperty(window, "devicePixelRatio", screen)
    paintLegends()
  }
  const {ctx, canvas} = picture // its edges are left half clear, so put paper behind them
  ctx.globalCompositeOperation = "destination-over"
  ctx.fillStyle = plot.model.border_fill_color
  ctx.fillRect(0, 0, canvas.width, canvas.height)
  const href = URL.createObjectURL(await picture.to_blob())
  Object.assign(document.createElement("a"), {href, download: filename}).click()
}

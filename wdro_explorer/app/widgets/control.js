// One labelled form control, built from native elements so keyboards and screen readers work.
// Its value is always text; the server parses it and answers with `error` if it is bad.

const make = (tag, properties = {}, ...children) => {
  const element = Object.assign(document.createElement(tag), properties)
  element.append(...children)
  return element
}
const asNumber = (text) => (text === "inf" ? Infinity : Number(text))
const asShown = (text) => (text === "inf" ? "∞" : text)

function textBox(model) {
  const box = make("input", {type: "text", spellcheck: false, maxLength: 20000})
  box.onchange = () => (model.value = box.value)
  return {inputs: [box], body: [box], update: () => (box.value = asShown(model.value))}
}

const KINDS = {
  text: textBox,
  slider(model) {
    const typed = textBox(model)
    const range = make("input", {type: "range", min: 0, step: 1})
    range.oninput = () => (model.value = model.options[range.value][0])
    const update = () => {
      const stops = model.options.map(([text]) => asNumber(text))
      const value = asNumber(model.value)
      range.max = stops.length - 1
      if (!Number.isNaN(value)) {
        const misses = stops.map((stop) => (stop === value ? -1 : Math.abs(stop - value)))
        range.value = misses.indexOf(Math.min(...misses))
      }
      range.ariaValueText = asShown(model.value)
      typed.update()
    }
    return {inputs: [range, ...typed.inputs], beside: typed.body, body: [range], update}
  },
  select(model) {
    const menu = make("select")
    menu.onchange = () => (model.value = menu.value)
    const option = ([value, text, disabled]) => make("option", {value, text, disabled})
    const update = () => {
      menu.replaceChildren(...model.options.map(option))
      menu.value = model.value
    }
    return {inputs: [menu], beside: [menu], update}
  },
  segments(model) {
    const group = make("fieldset")
    const button = ([value, label]) =>
      make("button", {textContent: label, value, onclick: () => (model.value = value)})
    let built = ""
    const update = () => {
      const options = JSON.stringify(model.options)
      if (options !== built) group.replaceChildren(...model.options.map(button))
      built = options
      for (const child of group.children) child.ariaPressed = String(child.value === model.value)
    }
    return {inputs: [group], beside: [group], update}
  },
  toggle(model) {
    const box = make("input", {type: "checkbox", role: "switch"})
    box.onchange = () => (model.value = String(box.checked))
    return {inputs: [box], beside: [box], update: () => (box.checked = model.value === "true")}
  },
  button(model) {
    const button = make("button", {onclick: () => model.send_msg("click")})
    return {inputs: [button], body: [button], update: () => (button.textContent = model.label)}
  },
}

export function render({model}) {
  const {inputs, beside = [], body = [], update} = KINDS[model.kind](model)
  const label = make("label", {htmlFor: "input"})
  const note = make("p", {id: "note"})
  const head = make("div", {className: "head"}, label, ...beside)
  const root = make("div", {className: `control ${model.kind} ${model.look}`}, head, ...body, note)
  inputs[0].id = "input"
  const describe = () => {
    label.textContent = model.label
    root.title = note.textContent = model.error || model.reason || model.help
    note.role = model.error ? "alert" : null
    root.classList.toggle("invalid", Boolean(model.error))
    root.classList.toggle("inactive", Boolean(model.reason))
    inputs.forEach((input, index) => {
      input.ariaLabel = index ? `${model.label}, typed` : model.label
      input.ariaInvalid = String(Boolean(model.error))
      input.disabled = Boolean(model.reason)
      input.setAttribute("aria-describedby", "note")
    })
  }
  model.on(["label", "help", "error", "reason"], describe)
  model.on(["label", "value", "options"], update)
  describe()
  update()
  return root
}

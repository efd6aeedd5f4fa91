// Render the picture as a PNG file, with its question and its key.

import { createElement, select, setStyle } from "./dom.js";
import { describeOption } from "./option-values.js";
import { getName } from "./server.js";
import { getValue, getValues, QUESTION_KEYS } from "./view.js";

const WIDTH_PX = 1200;
const SCALE = 2;
const STYLESHEETS = ["style.css", "picture.css"];

function createCaption() {
  const names = [
    getValues("start").map(getName).join(" + "),
    getValue("c") ? getName(getValue("c")) : "its first candidates",
  ];
  const options = QUESTION_KEYS.filter(getValue).map((key) => describeOption(key, getValues(key)));
  return [
    createElement("h2", names.join(" and ")),
    createElement("p.muted", [...(getValue("before") ? [] : ["Papers of any date"]), ...options].join(" · ")),
    createElement("p.harm", select("#leak b")?.textContent),
  ];
}

/** Return a blob of the figure on the page, in the light theme and at a fixed width. */
export async function exportPicture() {
  const figure = select(".picture");
  if (!figure) throw new Error("There is no picture yet. Choose a concept that has candidates.");
  const sheet = setStyle(createElement("div.picture-sheet.stack", createCaption(), figure.cloneNode(true)), {
    width: `${WIDTH_PX}px`,
  });
  document.body.append(sheet);
  const height = sheet.offsetHeight;
  sheet.remove();
  const styles = await Promise.all(STYLESHEETS.map(async (url) => (await fetch(url)).text()));
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH_PX}" height="${height}">
    <style><![CDATA[${styles.join("")}]]></style>
    <foreignObject width="100%" height="100%">${new XMLSerializer().serializeToString(sheet)}</foreignObject></svg>`;
  const image = createElement("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  await image.decode();
  const canvas = new OffscreenCanvas(SCALE * WIDTH_PX, SCALE * height);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

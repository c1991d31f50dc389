export { html, nothing, render } from "./vendor/lit-html.js";

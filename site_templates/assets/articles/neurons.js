// The reader picks a unit of BachBot and sees its output under the score.

import { element } from "../dom.js";
import { pieceIn } from "../piece.js";

const NETWORKS = { trained: "Trained network", untrained: "Untrained network" };
const { concepts, examples } = JSON.parse(document.getElementById("neuron-data").textContent);

function unitName({ layer, unit, sign }) {
  return `layer ${layer}, unit ${unit}${sign < 0 ? ", inverted" : ""}`;
}

function picker(example) {
  const groups = Object.entries(NETWORKS).map(([network, label]) => {
    const options = concepts.map(([name, concept]) => {
      const text = `${concept.title} (${network === "trained" ? "" : "untrained "}${unitName(concept[network])})`;
      return element("option", { value: `${network} ${name}` }, text);
    });
    return element("optgroup", { label }, ...options);
  });
  const select = element("select", {}, ...groups);
  select.value = `trained ${example.key.endsWith("minor") ? "seventh_of_minor" : "seventh_of_major"}`;
  return select;
}

async function mount(example) {
  const figure = document.getElementById(example.chorale);
  const { score } = await pieceIn(figure);
  const select = picker(example);
  const show = () => {
    const [network, name] = select.value.split(" ");
    const found = new Map(concepts).get(name)[network];
    const label = `${unitName(found)}; r = ${found.r.toFixed(2)}`;
    score.plot(example[network][name], { ticks: 6, min: 0, max: 100, marks: example.label[name], label });
  };
  select.addEventListener("change", show);
  figure.querySelector(".transport").append(element("p", { class: "picker" }, element("label", {}, "Unit: ", select)));
  show();
}

examples.forEach(mount);


const [search, found, results] = ["search", "found", "results"].map((id) => document.getElementById(id));
const FEW = 20;

// Letters that Unicode does not take apart into a plain letter and an accent.
const PLAIN = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ħ: "h", ı: "i", ŧ: "t", ŋ: "n", ə: "e", ς: "σ" };

// Case, accents and the shape of quotes and dashes make no difference.
function fold(text) {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f\u00ad\u200b]/g, "")
    .replace(/[^\0-\x7f]/g, (letter) => PLAIN[letter] ?? letter)
    .replace(/[‘’]/g, "'")
    .replace(/[“”„«»]/g, '"')
    .replace(/[‐-―]/g, "-");
}

// A URL or a path as its host, its path and its parameters, whatever its scheme, escapes and fragment.
function address(text) {
  try {
    text = decodeURI(text);
  } catch {
    // Its escapes are not UTF-8, and are compared as they are.
  }
  const [, host, path, query] = fold(text).match(/^(?:https?:\/\/)?(?:www\.)?([^/?#]*)([^?#]*)\??([^#]*)/);
  return { host, path: path.replace(/\/$/, ""), parameters: query.split("&").filter(Boolean) };
}

function indexed(element, extra = "") {
  const href = element.querySelector("a")?.getAttribute("href") ?? "";
  const own = [...element.querySelectorAll("a, .headline, .title, .url, .language, .facts")];
  const url = address(href);
  const text = fold(`${own.map((each) => each.textContent).join(" ")} ${href} ${url.host}${url.path} ${extra}`);
  return { element, text, url };
}

// A pasted URL may have more parameters than the page's own, such as those for tracking.
function matches({ text, url }, { word, pasted }) {
  return (
    text.includes(word) ||
    (pasted &&
      pasted.path === url.path &&
      [url.host, ""].includes(pasted.host) &&
      url.parameters.every((each) => pasted.parameters.includes(each)))
  );
}

const lists = [["#listed", "more"], ["#missing", "more-missing"]].map(([selector, button]) => {
  const list = document.querySelector(`${selector} ol`);
  const size = Number(list.dataset.pageSize);
  const rows = [...list.children].map((element) => indexed(element, element.dataset.reason));
  return { section: list.parentElement, rows, size, limit: size, more: document.getElementById(button) };
});
const groups = [...document.querySelectorAll("details")].map((element) => ({
  element,
  count: element.querySelector(".count"),
  total: element.querySelector(".count").textContent,
  rows: [...element.querySelectorAll("li")].map((page) => indexed(page, element.dataset.reason)),
}));

// Shows the first `limit` rows that match all the terms, and returns how many match.
function filter(rows, terms, limit = Infinity) {
  let count = 0;
  for (const row of rows) {
    row.element.hidden = !terms.every((term) => matches(row, term)) || ++count > limit;
  }
  return count;
}

function update() {
  const terms = search.value
    .split(/\s+/)
    .filter(Boolean)
    .map((word) => ({ word: fold(word).replace(/^https?:\/\/(www\.)?/, ""), pasted: word.includes("/") && address(word) }));
  const searching = terms.length > 0;
  const [listed, missing] = lists.map(({ section, rows, limit, more }) => {
    const count = filter(rows, terms, limit);
    section.hidden = searching && count === 0;
    more.hidden = count <= limit;
    more.textContent = `Show more (${(count - limit).toLocaleString("en")} left)`;
    return count;
  });
  let others = 0;
  for (const group of groups) {
    const count = filter(group.rows, terms);
    others += count;
    group.element.hidden = count === 0;
    group.element.open = searching && count <= FEW;
    group.count.textContent = searching ? count : group.total;
  }
  document.getElementById("left-out").hidden = others === 0;
  results.classList.toggle("searching", searching);
  found.value = searching ? `${listed.toLocaleString("en")} listed, ${(missing + others).toLocaleString("en")} left out` : "";
}

function labelPicture(picture) {
  const label = Object.assign(document.createElement("span"), { className: "no-picture", title: picture.src });
  label.textContent = "The picture does not load";
  picture.replaceWith(label);
}

for (const picture of [...document.images]) {
  picture.addEventListener("error", () => labelPicture(picture));
  if (picture.complete && picture.currentSrc && !picture.naturalWidth) labelPicture(picture);
}
search.addEventListener("input", () => {
  for (const list of lists) list.limit = list.size;
  update();
  // The box stays at the top of the screen, so the results go directly below it.
  scrollBy(0, results.getBoundingClientRect().top - search.parentElement.offsetHeight);
});
for (const list of lists) {
  list.more.addEventListener("click", () => {
    list.limit += 10 * list.size;
    update();
  });
}
update();

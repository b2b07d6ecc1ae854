"use strict";

const [search, found, more, none] = ["search", "found", "more", "none"].map((id) => document.getElementById(id));
const list = document.querySelector(".stories");
const pageSize = Number(list.dataset.pageSize);

// Case, accents and the shape of quotes make no difference, and nor does the form of a pasted URL.
function fold(text) {
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/[‘’]/g, "'")
    .replace(/[“”„«»]/g, '"')
    .toLowerCase()
    .replace(/https?:\/\/(www\.)?/g, "");
}

function indexed(element, extra = "") {
  return { element, text: fold(`${element.textContent} ${element.querySelector("a")?.href ?? ""} ${extra}`) };
}

const stories = [...list.children].map((element) => indexed(element));
const groups = [...document.querySelectorAll("details")].map((element) => ({
  element,
  count: element.querySelector(".count"),
  total: element.querySelector(".count").textContent,
  pages: [...element.querySelectorAll("li")].map((page) => indexed(page, element.dataset.reason)),
}));

// Shows the first `limit` rows that hold all the words, and returns how many hold them.
function filter(rows, words, limit = Infinity) {
  let matches = 0;
  for (const { element, text } of rows) {
    element.hidden = !words.every((word) => text.includes(word)) || ++matches > limit;
  }
  return matches;
}

let limit = pageSize;

function update() {
  const words = fold(search.value).split(/\s+/).filter(Boolean);
  const listed = filter(stories, words, limit);
  none.hidden = listed > 0;
  more.hidden = listed <= limit;
  more.textContent = `Show more (${(listed - limit).toLocaleString("en")} left)`;

  let leftOut = 0;
  for (const group of groups) {
    const matches = filter(group.pages, words);
    leftOut += matches;
    group.element.hidden = matches === 0;
    group.element.open = words.length > 0 && matches <= pageSize;
    group.count.textContent = words.length ? matches : group.total;
  }
  found.value = words.length ? `${listed.toLocaleString("en")} listed, ${leftOut.toLocaleString("en")} left out` : "";
}

search.addEventListener("input", () => {
  limit = pageSize;
  update();
});
more.addEventListener("click", () => {
  limit += 10 * pageSize;
  update();
});
update();

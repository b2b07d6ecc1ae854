// A newspaper as a single-page app. The server has only a shell, this script and a JSON API.
import { createApp, h, ref, watchEffect } from "vue";
import { RouterLink, RouterView, createRouter, createWebHashHistory, createWebHistory, useRoute } from "vue-router";

const NAME = "Larkfield Post";

function withData(url, view) {
  return {
    setup() {
      const route = useRoute();
      const data = ref();
      watchEffect(async () => {
        const response = await fetch(url(route.params));
        data.value = response.ok ? await response.json() : null;
        document.title = data.value?.title ? `${data.value.title} | ${NAME}` : NAME;
      });
      return () => (data.value ? view(data.value) : h("p", data.value === null ? "Oops" : "Loading…"));
    },
  };
}

const link = (to, text) => h(RouterLink, { to }, () => text);

const List = withData(
  ({ section }) => `/api/lists/${section ?? "home"}`,
  (stories) => h("ul", stories.map((story) => h("li", h("h2", link(story.path, story.title))))),
);

const Story = withData(
  ({ slug }) => `/api/stories/${slug}`,
  (story) =>
    h("article", [
      h("h1", story.title),
      h("time", { datetime: story.published }, new Date(story.published).toDateString()),
      h("img", { src: story.image, width: 800, height: 450 }),
      h("div", { innerHTML: story.text }),
    ]),
);

const router = createRouter({
  history: window.HASH_ROUTES ? createWebHashHistory() : createWebHistory(),
  routes: [
    { path: "/", component: List },
    { path: "/:section", component: List },
    { path: "/:section/:slug", component: Story },
  ],
});

const menu = () => h("nav", [link("/", NAME), link("/town", "Town"), link("/sport", "Sport")]);
createApp({ render: () => [menu(), h("main", h(RouterView))] })
  .use(router)
  .mount("#app");

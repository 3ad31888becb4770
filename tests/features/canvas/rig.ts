export const CARDS = {
  plan: {
    type: "markdown",
    title: "Launch plan",
    data: { text: "Ship **v2** on Friday.\n\n- Freeze on Tuesday\n- Write the notes" },
  },
  todo: {
    type: "checklist",
    title: "Before launch",
    data: { items: ["Run the tests", { text: "Tag the release", done: true }, "Tell the list"] },
  },
  signups: {
    type: "chart",
    title: "Sign-ups",
    data: {
      unit: "people",
      points: [12, 30, 22, 41, 38, 9, 14].map((value, at) => ({
        label: ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"][at],
        value,
      })),
    },
  },
  margin: {
    type: "chart",
    title: "Margin",
    data: { kind: "line", points: [-4, -1.5, "2", 6, 5].map((value, at) => ({ label: `Week ${at + 1}`, value })) },
  },
  users: { type: "metric", title: "Users", data: { value: 1284, unit: "active", change: 12, trend: "up" } },
  site: { type: "status", title: "Site", data: { text: "All regions", badge: "online" } },
  costs: {
    type: "table",
    title: "Costs",
    data: {
      columns: ["Item", "Owner", { label: "Price", type: "currency" }],
      rows: [
        ["Server", "Ops", "40 USD"],
        ["Domain", "Web", "12 USD"],
      ],
    },
  },
  facts: { type: "kv", title: "Facts", data: { pairs: [{ key: "Version", value: "2.0" }] } },
  news: { type: "log", title: "News", data: { entries: [{ text: "Build passed", level: "ok" }] } },
};

export const placeAll = (inSteps) =>
  inSteps(...Object.entries(CARDS).map(([id, card]) => ["canvas_place", { id, ...card }]), [
    "canvas_link",
    { from: "plan", to: "todo", label: "needs" },
  ]);

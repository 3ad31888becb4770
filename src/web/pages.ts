// Every page of the dashboard, in the order of the menu within its group. The first is the one it opens on.
import { CHAT_ICON } from "./ui/icon.tsx";
import type { Listed, Page } from "./ui/page.ts";

export const pages: [Page, ...Page[]] = [
  {
    title: "Today",
    about: "What needs you, and what paw is doing",
    icon: "M16 12a4 4 0 1 1-8 0 4 4 0 0 1 8 0zM12 3v1.5M12 19.5V21M3 12h1.5M19.5 12H21M5.6 5.6l1.1 1.1M17.3 17.3l1.1 1.1M5.6 18.4l1.1-1.1M17.3 6.7l1.1-1.1",
    load: () => import("./dashboard/today.tsx"),
  },
  {
    title: "Setup",
    group: "System",
    about: "Connect a model and a channel",
    icon: "M6 21V4h12l-2.5 4L18 12H6",
    feature: "setup",
    summary: true,
    load: () => import("../features/setup/page.tsx"),
  },
  { title: "Chat", about: "Talk to your agent", icon: CHAT_ICON, load: () => import("./dashboard/chat-page.tsx") },
  {
    title: "Conversations",
    about: "Every chat, and what became of each message",
    icon: "M3 5h13v9H8l-3 3v-3H3zM19 9h2v9h-2v3l-3-3h-5v-1",
    load: () => import("../features/conversations/page.tsx"),
  },
  {
    title: "Approvals",
    about: "Calls that wait for your decision",
    icon: "M12 3l8 3v6c0 4.5-3.2 7.7-8 9-4.8-1.3-8-4.5-8-9V6zM9 12l2 2 4-4",
    feature: "approvals",
    summary: true,
    load: () => import("../features/approvals/page.tsx"),
  },

  {
    title: "Tasks",
    group: "Work",
    about: "A board that agents work through",
    icon: "M4 4h16v16H4zM8.5 8v8M12 8v4M15.5 8v6",
    feature: "tasks",
    load: () => import("../features/tasks/page.tsx"),
  },
  {
    title: "Projects",
    group: "Work",
    about: "One goal, split among several agents",
    icon: "M9 3h6v5H9zM3 16h6v5H3zM15 16h6v5h-6zM12 8v4M6 16v-4h12v4",
    feature: "projects",
    load: () => import("../features/projects/page.tsx"),
  },
  {
    title: "Schedules",
    group: "Work",
    about: "Reminders and recurring work",
    icon: "M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0zM12 7v5l3 2",
    feature: "schedules",
    load: () => import("../features/schedules/page.tsx"),
  },
  {
    title: "Flows",
    group: "Work",
    about: "Agents, tools and logic, joined in a graph",
    icon: "M8 6a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0zM21 18a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0zM8 6h8a3 3 0 0 1 0 6H8a3 3 0 0 0 0 6h8",
    feature: "flows",
    load: () => import("../features/flows/page.tsx"),
  },

  {
    title: "Agents",
    group: "Assistant",
    about: "Identity, model, tools and skills",
    icon: "M7 8h10a3 3 0 0 1 3 3v6a3 3 0 0 1-3 3H7a3 3 0 0 1-3-3v-6a3 3 0 0 1 3-3zM12 8V4h2M9 13v2M15 13v2",
    load: () => import("../features/dashboard/agents-page.tsx"),
  },
  {
    title: "Memory",
    group: "Assistant",
    about: "What your agents remember",
    icon: "M7 4h10v16l-5-4-5 4z",
    feature: "memory",
    load: () => import("../features/memory/page.tsx"),
  },
  {
    title: "Skills",
    group: "Assistant",
    about: "Teach an agent a job, or connect a service",
    icon: "M13 3L5 14h6l-1 7 8-11h-6z",
    feature: "skills",
    summary: true,
    load: () => import("../features/integrations/page.tsx"),
  },

  {
    title: "Channels",
    group: "System",
    about: "Each platform's health, and its switch",
    icon: "M9 3v4M15 3v4M6 7h12v4a6 6 0 0 1-12 0zM12 17v4",
    load: () => import("../features/dashboard/channels-page.tsx"),
  },
  {
    title: "Access",
    group: "System",
    about: "Who may talk to paw",
    icon: "M11 13l9-9M17 7l3 3M12 16a4 4 0 1 1-8 0 4 4 0 0 1 8 0z",
    summary: true,
    load: () => import("../features/access/page.tsx"),
  },
  {
    title: "Devices",
    group: "System",
    about: "Phones and browsers that are signed in",
    icon: "M8 3h8a2 2 0 0 1 2 2v14a2 2 0 0 1-2 2H8a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2zM11 17.5h2",
    load: () => import("../features/devices/page.tsx"),
  },
  {
    title: "Secrets",
    group: "System",
    about: "Keys and tokens, stored encrypted",
    icon: "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
    feature: "vault",
    summary: true,
    load: () => import("../features/vault/page.tsx"),
  },
  {
    title: "Usage",
    group: "System",
    about: "Tokens, cost and daily limits",
    icon: "M5 20v-7M12 20V4M19 20V9",
    feature: "usage",
    summary: true,
    load: () => import("../features/usage/page.tsx"),
  },
  {
    title: "Audit",
    group: "System",
    about: "Who did what, and when",
    icon: "M9 6h11M9 12h11M9 18h11M4 6h.01M4 12h.01M4 18h.01",
    load: () => import("../features/audit/page.tsx"),
  },
  {
    title: "Settings",
    group: "System",
    about: "The config file",
    icon: "M4 7h9M18 7h2M4 17h2M11 17h9M18 7a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0zM11 17a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0z",
    load: () => import("../features/dashboard/settings-page.tsx"),
  },
];

/** Each enabled extension's page, after the others of its group. */
export const listed: Listed = {
  path: "/api/v1/extensions",
  changesWith: "skills",
  group: "Work",
  about: "From a skill",
  icon: "M4 4h6v6H4zM4 14h6v6H4zM14 14h6v6h-6zM17 4v6M14 7h6",
  load: () => import("../features/integrations/extension-page.tsx"),
};

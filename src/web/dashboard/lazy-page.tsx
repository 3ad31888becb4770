import type { VNode } from "preact";
import { useErrorBoundary, useLayoutEffect, useState } from "preact/hooks";
import { Empty, Loading } from "../ui/components.tsx";
import type { Page, PageModule, Part } from "../ui/page.ts";

interface Props {
  page: Page;
  part: keyof PageModule;
  /** The pages in use. */
  others: Page[];
}

/** Fetches a page's code and shows one of its parts. A page that fails leaves the rest of the dashboard working. */
export function LazyPage({ page, part, others }: Props): VNode | null {
  const [module, setModule] = useState<PageModule | "failed">();
  const [crash] = useErrorBoundary(reportError);
  useLayoutEffect(() => void page.load().then(setModule, () => setModule("failed")), [page]);

  if (module === "failed" || crash) {
    if (part === "Figure" || part === "Widgets") return null;
    // A browser remembers a failed import, so only a reload tries again.
    return (
      <Empty title={`${page.title} could not be shown`}>
        paw may have been stopped or upgraded since this page was opened.{" "}
        <button type="button" class="link" onClick={() => location.reload()}>
          Reload
        </button>
      </Empty>
    );
  }
  const parts = (wanted: Part): VNode[] =>
    others
      .filter(({ summary }) => summary)
      .map((other) => <LazyPage key={other.title} page={other} part={wanted} others={[]} />);
  const Shown: PageModule["Page"] | undefined = module?.[part];
  if (Shown) return <Shown id={page.id} parts={parts} />;
  return part === "Page" ? <Loading /> : null;
}

import type { ReactNode, Ref } from 'react';
import { Virtuoso, type VirtuosoHandle, type VirtuosoProps } from 'react-virtuoso';

interface Props<Item> extends VirtuosoProps<Item, unknown> {
  label: string;
  ref?: Ref<VirtuosoHandle>;
}

/** Fills the rest of a page, and draws only the rows that are in sight or nearly so. */
export function List<Item extends { id: string }>({ label, ...props }: Props<Item>): ReactNode {
  return (
    <Virtuoso
      className="list"
      // oxlint-disable-next-line jsx-a11y/prefer-tag-over-role -- the list renders its own element
      role="region"
      aria-label={label}
      computeItemKey={(_, item) => item.id}
      increaseViewportBy={120}
      {...props}
    />
  );
}

import './controls.css';
import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import * as Aria from 'react-aria-components';

interface Props {
  title: string;
  /** What is set inside, shown while it is closed. */
  summary?: string;
  /** Opens it, as for an error inside. It stays open afterwards, so that fixing the error does not close it. */
  needsAttention?: boolean;
  children: ReactNode;
}

export function Disclosure({ title, summary, needsAttention = false, children }: Props): ReactNode {
  const [open, setOpen] = useState(needsAttention);
  const [needed, setNeeded] = useState(needsAttention);
  if (needsAttention !== needed) {
    setNeeded(needsAttention);
    if (needsAttention) setOpen(true);
  }
  return (
    <Aria.Disclosure className="disclosure" isExpanded={open} onExpandedChange={setOpen}>
      <Aria.Button slot="trigger" className="disclosure-button">
        <ChevronRight />
        <span className="label">{title}</span>{' '}
        {!open && summary && <span className="hint clip">{summary}</span>}
      </Aria.Button>
      <Aria.DisclosurePanel>
        {open && <div className="disclosure-body stack">{children}</div>}
      </Aria.DisclosurePanel>
    </Aria.Disclosure>
  );
}

import './controls.css';
import './modal.css';
import './surfaces.css';
import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import * as Aria from 'react-aria-components';

interface Props {
  title: string;
  wide?: boolean;
  onClose: () => void;
  children: ReactNode;
}

/** A short task over the page, which stays as it is. Escape or a click outside closes it. */
export function Modal({ title, wide, onClose, children }: Props): ReactNode {
  return (
    <Aria.ModalOverlay className="backdrop" isOpen isDismissable onOpenChange={onClose}>
      <Aria.Modal>
        <Aria.Dialog className={wide ? 'modal wide' : 'modal'}>
          <div className="inline">
            <Aria.Heading slot="title" className="grow">
              {title}
            </Aria.Heading>
            {/* No tooltip: the focus often lands here, and a tooltip would take the Escape that should close this. */}
            <Aria.Button aria-label="Close" className="button quiet icon" onPress={onClose}>
              <X />
            </Aria.Button>
          </div>
          {children}
        </Aria.Dialog>
      </Aria.Modal>
    </Aria.ModalOverlay>
  );
}

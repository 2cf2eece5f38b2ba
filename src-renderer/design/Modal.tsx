import './modal.css';
import './surfaces.css';
import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import * as Aria from 'react-aria-components';
import { IconButton } from './Button.tsx';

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
            <IconButton icon={X} label="Close" onPress={onClose} />
          </div>
          {children}
        </Aria.Dialog>
      </Aria.Modal>
    </Aria.ModalOverlay>
  );
}

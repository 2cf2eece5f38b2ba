import './surfaces.css';
import type { ReactNode } from 'react';
import { Dialog, Heading, Modal, ModalOverlay } from 'react-aria-components';
import { Button } from './Button.tsx';

interface Props {
  title: string;
  text: string;
  keep: string;
  confirm: string;
  onKeep: () => void;
  onConfirm: () => void;
}

/** Only for what Undo cannot bring back. */
export function Confirm({ title, text, keep, confirm, onKeep, onConfirm }: Props): ReactNode {
  return (
    <ModalOverlay className="backdrop" isOpen onOpenChange={onKeep}>
      <Modal>
        <Dialog className="dialog" role="alertdialog">
          <Heading slot="title">{title}</Heading>
          <p className="soft">{text}</p>
          <div className="inline">
            <Button onPress={onKeep}>{keep}</Button>
            <Button look="danger" onPress={onConfirm}>
              {confirm}
            </Button>
          </div>
        </Dialog>
      </Modal>
    </ModalOverlay>
  );
}

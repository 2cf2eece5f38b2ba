import { CircleAlert } from 'lucide-react';
import { Component, type ReactNode } from 'react';
import { messageOf } from '../../src-shared/errors.ts';
import { Button } from '../design/Button.tsx';
import { Empty } from '../design/states.tsx';

/** Keeps a fault in one page from blanking the whole window. */
export class PageBoundary extends Component<{ children: ReactNode }, { fault: string | null }> {
  override state: { fault: string | null } = { fault: null };

  static getDerivedStateFromError(error: unknown): { fault: string } {
    return { fault: messageOf(error) };
  }

  override render(): ReactNode {
    if (this.state.fault === null) return this.props.children;
    return (
      <Empty
        icon={CircleAlert}
        title="This page could not be shown"
        text={`Your routines keep running. The fault: ${this.state.fault}`}
      >
        <Button onPress={() => this.setState({ fault: null })}>Try again</Button>
      </Empty>
    );
  }
}

import {
  Brain,
  FileText,
  FolderInput,
  Globe,
  type LucideIcon,
  Pencil,
  Search,
  Shuffle,
  SquareTerminal,
  Trash2,
  Wrench,
} from 'lucide-react';
import type { ToolKind } from '../../src-shared/agent.ts';

/** `wish` follows "wants to". */
export const TOOL_KINDS: Record<ToolKind, { icon: LucideIcon; wish: string }> = {
  read: { icon: FileText, wish: 'read a file' },
  edit: { icon: Pencil, wish: 'change a file' },
  delete: { icon: Trash2, wish: 'delete something' },
  move: { icon: FolderInput, wish: 'move a file' },
  search: { icon: Search, wish: 'search' },
  execute: { icon: SquareTerminal, wish: 'run a command' },
  think: { icon: Brain, wish: 'plan its work' },
  fetch: { icon: Globe, wish: 'fetch from the web' },
  switch_mode: { icon: Shuffle, wish: 'change its mode' },
  other: { icon: Wrench, wish: 'use a tool' },
};

import './design/tokens.css';
import './design/base.css';
// First, so that the core works on the answers while React and the widgets load.
import './app/connect.ts';
import { createRoot } from 'react-dom/client';
import { App } from './app/App.tsx';

const root = document.getElementById('root');
if (!root) throw new Error('index.html has no #root.');

createRoot(root).render(<App />);

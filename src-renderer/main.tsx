import './design/tokens.css';
import './design/base.css';
import { createRoot } from 'react-dom/client';
import { App } from './app/App.tsx';
import { connect } from './app/connect.ts';

const root = document.getElementById('root');
if (!root) throw new Error('index.html has no #root.');

connect();
createRoot(root).render(<App />);

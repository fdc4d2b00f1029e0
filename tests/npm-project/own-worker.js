import { uses } from './uses.js';

self.onmessage = ({ data }) => uses[data.name](data.programs).then(postMessage, postMessage);

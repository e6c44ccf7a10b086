import { render } from 'preact';

render(<p>goal-loop's API is under /api.</p>, document.body);

import { render } from "preact";

render(<h1>Warrant</h1>, document.body);

import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { z } from 'zod';

const server = new McpServer({ name: 'shout', version: '1.0.0' });
server.registerTool('shout', { description: 'Says a word loudly.', inputSchema: { word: z.string() } }, ({ word }) => ({
  content: [{ type: 'text', text: word.toUpperCase() }],
}));
await server.connect(new StdioServerTransport());

import * as z from 'zod/mini';
import { installedVersion } from '../../process/installation.ts';
import { addressOf, queryOf, type Route, statusOf } from './route.ts';

const meta = z.object({ requestId: z.string(), next: z.optional(z.string()) });
const detail = z.object({ path: z.string(), code: z.string(), message: z.string(), line: z.optional(z.int()) });
const failure = z.object({
  error: z.object({ code: z.string(), message: z.string(), details: z.optional(z.array(detail)) }),
  meta,
});

function schemaOf(schema: z.ZodMiniType) {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, { io: 'input' });
  return rest;
}

const json = (schema: z.ZodMiniType) => ({ 'application/json': { schema: schemaOf(schema) } });

function operationOf(route: Route) {
  const { action, summary, body, view } = route;
  const inPath = [...addressOf(route).path.matchAll(/:(\w+)/g)].map(([, name]) => ({
    name,
    in: 'path',
    required: true,
    schema: { type: 'string' },
  }));
  const inQuery = Object.entries(schemaOf(queryOf(route)).properties ?? {}).map(([name, schema]) => ({
    name,
    in: 'query',
    schema,
  }));
  return {
    operationId: action,
    summary,
    parameters: [...inPath, ...inQuery],
    requestBody: body && { required: true, content: json(body) },
    responses: {
      [statusOf(route)]: { description: 'Success.', content: view && json(z.object({ data: view, meta })) },
      default: { $ref: '#/components/responses/Refusal' },
    },
  };
}

export function describeApi(routes: readonly Route[]) {
  const paths: Record<string, object> = {
    '/healthz': { get: { operationId: 'health', security: [], responses: { 200: { description: 'It is up.' } } } },
  };
  for (const route of routes) {
    const { method, path } = addressOf(route);
    const template = path.replace(/:(\w+)/g, '{$1}');
    paths[template] = { ...paths[template], [method.toLowerCase()]: operationOf(route) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Reins fleet', version: installedVersion() },
    security: [{ key: [] }],
    paths,
    components: {
      securitySchemes: { key: { type: 'apiKey', in: 'header', name: 'x-api-key' } },
      responses: { Refusal: { description: 'A refusal. Nothing was changed.', content: json(failure) } },
    },
  };
}

import type { EmbeddingModel, LanguageModel } from 'ai';
import type { ModelConfig } from './config.js';
import { requireKey } from './requirements.js';
import { vertexAccess } from './vertex-access.js';

interface Provider {
  language(): LanguageModel;
  embedding(): EmbeddingModel;
}

/** Loads only the provider that is asked for. */
export async function loadProvider(config: ModelConfig): Promise<Provider> {
  // The SDK announces its warnings on standard output, where results go.
  globalThis.AI_SDK_LOG_WARNINGS ??= false;
  const apiKey = requireKey(config);
  switch (config.provider) {
    case 'gemini': {
      const { createGoogleGenerativeAI } = await import('@ai-sdk/google');
      return bind(createGoogleGenerativeAI({ apiKey, baseURL: config.baseUrl }), config.model);
    }
    case 'vertex': {
      const { createVertex } = await import('@ai-sdk/google-vertex');
      const location = config.location ?? 'global';
      const { url, project, auth } = await vertexAccess(config, location);
      const googleAuthOptions = { authClient: await auth.getClient() };
      const baseURL = `${url}/publishers/google`;
      return bind(createVertex({ project, location, baseURL, googleAuthOptions }), config.model);
    }
    case 'azure': {
      const { createAzure } = await import('@ai-sdk/azure');
      const { baseUrl, apiVersion, model } = config;
      // The portal shows a resource's endpoint without a path.
      const baseURL = new URL(baseUrl).pathname === '/' ? `${baseUrl}/openai` : baseUrl;
      const azure = createAzure({ apiKey, baseURL, apiVersion, useDeploymentBasedUrls: Boolean(apiVersion) });
      return { language: () => azure.chat(model), embedding: () => azure.embeddingModel(model) };
    }
    case 'openai-compatible': {
      const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
      const options = { name: 'judge', apiKey, baseURL: config.baseUrl, supportsStructuredOutputs: true };
      return bind(createOpenAICompatible(options), config.model);
    }
    case 'ai-sdk':
      return {
        language: () => config.model as LanguageModel,
        embedding: () => config.model as EmbeddingModel,
      };
  }
}

function bind(
  provider: { languageModel(id: string): LanguageModel; embeddingModel(id: string): EmbeddingModel },
  model: string,
): Provider {
  return { language: () => provider.languageModel(model), embedding: () => provider.embeddingModel(model) };
}

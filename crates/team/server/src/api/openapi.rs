//! The OpenAPI document of the page's calls.

use kingsentry_protocol::{Attachment, Call, Refusal, Settle};
use kingsentry_speech::Speech;
use utoipa::openapi::path::{OperationBuilder, ParameterBuilder, ParameterIn};
use utoipa::openapi::request_body::{RequestBody, RequestBodyBuilder};
use utoipa::openapi::{
    Components, Content, HttpMethod, Info, OpenApi, Paths, Ref, RefOr, Required, ResponseBuilder, Schema,
};
use utoipa::{IntoParams as _, PartialSchema as _, ToSchema};

use crate::api::{self, Changes, Health, SpeechRefusal, StreamQuery, Upload, page_calls};

const JSON: &str = "application/json";
const BYTES: &str = "application/octet-stream";

pub fn openapi() -> OpenApi {
    let mut document = Document::default();
    macro_rules! describe {
        ($($request:ident, $path:literal, $reply:ty;)*) => { $(document.call::<api::$request>();)* };
    }
    page_calls!(describe);
    document.call::<Settle>();
    document.other_routes();
    document.speech();

    let mut components = Components::new();
    components.schemas.extend(document.schemas);
    let mut openapi = OpenApi::new(Info::new("King AI server", env!("CARGO_PKG_VERSION")), document.paths);
    openapi.components = Some(components);
    openapi
}

type Schemas = Vec<(String, RefOr<Schema>)>;

#[derive(Default)]
struct Document {
    paths: Paths,
    schemas: Schemas,
}

impl Document {
    fn call<C: Call<Reply: ToSchema> + ToSchema>(&mut self) {
        let (request, reply) = (self.request::<C>(), self.content::<C::Reply>());
        let operation = self.answering(JSON, reply).operation_id(Some(C::name())).request_body(Some(request));
        self.paths.add_path_operation(C::PATH, vec![HttpMethod::Post], operation);
    }

    fn other_routes(&mut self) {
        let health = self.content::<Health>();
        let health = self.answering(JSON, health);
        self.paths.add_path_operation("/health", vec![HttpMethod::Get], health);

        let changes = self.content::<Changes>();
        let stream =
            self.answering("text/event-stream", changes).parameters(Some(StreamQuery::into_params(|| None)));
        self.paths.add_path_operation("/api/stream", vec![HttpMethod::Get], stream);

        let attachment = self.content::<Attachment>();
        let file = RequestBodyBuilder::new().content(BYTES, Content::default()).build();
        let upload = self.answering(JSON, attachment).parameters(Some(Upload::into_params(|| None)));
        self.paths.add_path_operation(
            "/api/attachments",
            vec![HttpMethod::Post],
            upload.request_body(Some(file)),
        );

        let id = ParameterBuilder::new().name("id").parameter_in(ParameterIn::Path).required(Required::True);
        let download = self.answering(BYTES, Content::default()).parameter(id.schema(Some(String::schema())));
        let download = download.description(Some("It also takes `?token=`, for images and links."));
        self.paths.add_path_operation("/api/attachments/{id}", vec![HttpMethod::Get], download);
    }

    fn speech(&mut self) {
        let operation = self
            .answering("audio/*", Content::default())
            .response("default", ResponseBuilder::new().content(JSON, self.content::<SpeechRefusal>()))
            .request_body(Some(self.request::<Speech>()));
        self.paths.add_path_operation("/gui/tts", vec![HttpMethod::Post], operation);
    }

    fn request<T: ToSchema>(&mut self) -> RequestBody {
        RequestBodyBuilder::new().content(JSON, self.content::<T>()).required(Some(Required::True)).build()
    }

    fn answering(&mut self, media_type: &str, reply: Content) -> OperationBuilder {
        OperationBuilder::new()
            .response("200", ResponseBuilder::new().content(media_type, reply))
            .response("default", ResponseBuilder::new().content(JSON, self.content::<Refusal>()))
    }

    /// Adds the type and those in it to the components, and refers to it.
    fn content<T: ToSchema>(&mut self) -> Content {
        T::schemas(&mut self.schemas);
        self.schemas.push((T::name().into_owned(), T::schema()));
        Content::new(Some(Ref::from_schema_name(T::name())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_reference_has_its_schema() {
        let document = openapi();
        let text = document.to_json().unwrap();
        let schemas = document.components.unwrap().schemas;

        for reference in text.split('"').filter_map(|word| word.strip_prefix("#/components/schemas/")) {
            assert!(schemas.contains_key(reference), "{reference} is missing");
        }
        assert!(
            ["Hit", "Task", "DayUsage", "Change", "Speech"].iter().all(|name| schemas.contains_key(*name))
        );
    }
}

from support.descriptions import read


def collection(*items, **variables):
    listed = [{"key": key, "value": value} for key, value in variables.items()]
    return {"info": {"name": "Shop"}, "item": list(items), "variable": listed}


def test_variables_give_the_server_and_the_placeholders():
    request = {"method": "get", "url": {"raw": "{{base}}/pets/:id/photos/{{photo}}?size=large"}}
    found = read(
        collection({"name": "Pets", "item": [{"name": "Photo", "request": request}]}, base="https://a.example/v1")
    )
    (operation,) = found.operations
    assert (operation.key, operation.tags) == ("GET /pets/{id}/photos/{photo}", ("Pets",))
    assert found.server == "https://a.example/v1"
    assert [(each.name, each.required, each.example) for each in operation.parameters] == [
        ("id", True, ""),
        ("photo", True, ""),
        ("size", False, "large"),
    ]


def test_an_unset_variable_is_no_host():
    assert read(collection({"request": "{{base}}/pets"})).server == ""


def test_an_address_may_be_given_in_parts_and_the_collection_wrapped():
    url = {"protocol": "https", "host": ["a", "example"], "port": "8443", "path": ["pets", ":id"]}
    (operation,) = read({"collection": collection({"request": {"url": url}})}).operations
    assert (operation.server, operation.path) == ("https://a.example:8443", "/pets/{id}")


def test_requests_to_one_route_are_one_operation():
    bodies = ['{"name": "Rex", "owner": {{owner}}}', '{"name": "Tom", "age": 3}', "not JSON"]
    items = [{"request": {"method": "POST", "url": "/pets", "body": {"raw": body}}} for body in bodies]
    (operation,) = read(collection(*items)).operations
    assert [(each.name, each.example) for each in operation.body][1:] == [("name", "Rex"), ("owner", ""), ("age", "3")]


def test_credentials_saved_in_a_collection_are_not_kept():
    headers = [{"key": "Authorization", "value": "Bearer hunter2"}, {"key": "X-Api-Key", "value": "hunter2"}]
    body = {"raw": '{"password": "hunter2", "credentials": ["hunter2"]}'}
    url = "https://me:hunter2@a.example/login?access_token=hunter2&auth=hunter2"
    (operation,) = read(collection({"request": {"url": url, "header": headers, "body": body}})).operations
    assert "hunter2" not in repr(vars(operation))


def test_a_request_with_an_unknown_method_is_named_as_left_out():
    found = read(collection({"request": "/a"}, {"request": {"method": "PURGE", "url": "/a"}}))
    assert found.notices == ("api.json: 'PURGE /a' was left out: Quoth doesn't know its method.",)


def test_a_value_that_looks_generated_is_no_example_whatever_its_name():
    url = "https://shop.example/pets?k=q7Zr2LmX9vKd4TnB8wYc&status=sold"
    [operation] = read({"item": [{"name": "List", "request": {"method": "GET", "url": url}}]}).operations
    assert [each.example for each in operation.parameters] == ["", "sold"]

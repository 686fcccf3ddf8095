#include "scenarios/jit/schema.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "scenarios/jit/autograd.hpp"

namespace tare::jit {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using Extents = TensorFacts::Extents;
using enum TypeKind;

const TypePtr& of(TypeKind kind) { return simple_type(kind); }

bool fits(const TypePtr& type, const TypePtr& target) { return is_subtype(*type, *target); }

TypePtr float_tensor(Extents sizes) {
    return tensor_type({.dtype = Dtype::float32, .sizes = std::move(sizes)});
}

TEST(Subtyping, Numbers) {
    for (const TypeKind kind : {integer, real, complex}) {
        EXPECT_TRUE(fits(of(kind), of(number)));
        EXPECT_TRUE(fits(of(kind), of(any)));
        EXPECT_FALSE(fits(of(number), of(kind)));
    }
    EXPECT_FALSE(fits(of(boolean), of(number)));
    EXPECT_FALSE(fits(of(integer), of(real)));
}

TEST(Subtyping, ATensorMustMatchEachFactThatIsSpecified) {
    const TypePtr exact = type_of(Tensor::full({2, 10}, 0));
    EXPECT_TRUE(fits(exact, of(tensor)));
    EXPECT_TRUE(fits(exact, float_tensor({std::nullopt, 10})));
    EXPECT_TRUE(fits(exact, tensor_type({.strides = Extents{10, 1}, .requires_grad = false})));
    EXPECT_FALSE(fits(of(tensor), exact));
    for (const TensorFacts& other : std::vector<TensorFacts>{{.dtype = Dtype::int64},
                                                             {.device = Device::cuda},
                                                             {.sizes = Extents{std::nullopt}},
                                                             {.sizes = Extents{2, 11}},
                                                             {.strides = Extents{1, 2}},
                                                             {.requires_grad = true},
                                                             {.undefined = true}}) {
        EXPECT_FALSE(fits(exact, tensor_type(other))) << to_string(*tensor_type(other));
    }
}

TEST(Subtyping, OptionalsAndTuplesAreCovariantAndListsAreNot) {
    EXPECT_TRUE(fits(of(none), optional_type(of(number))));
    EXPECT_TRUE(fits(of(integer), optional_type(of(number))));
    EXPECT_TRUE(fits(optional_type(of(integer)), optional_type(of(number))));
    EXPECT_FALSE(fits(optional_type(of(integer)), of(integer)));
    EXPECT_TRUE(fits(list_type(of(integer)), list_type(of(integer))));
    EXPECT_FALSE(fits(list_type(of(integer)), list_type(of(number))));
    EXPECT_TRUE(fits(tuple_type({of(integer)}, "Point"), tuple_type({of(number)})));
    EXPECT_FALSE(fits(tuple_type({of(integer)}), tuple_type({of(integer)}, "Point")));
    EXPECT_FALSE(fits(tuple_type({of(integer)}), tuple_type({of(integer), of(integer)})));
}

Schema example() {
    return {"f",
            {{"x", float_tensor({10})}, {"n", of(integer), 3L}, {"scale", of(number), 1.0, true}}};
}

std::string rejection(Stack arguments, const Keywords& keywords = {}) {
    const std::size_t before = arguments.size();
    try {
        example().bind(arguments, keywords);
    } catch (const SchemaError& error) {
        EXPECT_EQ(arguments.size(), before);
        return error.what();
    }
    return "accepted";
}

TEST(Schema, FillsInKeywordsAndDefaults) {
    Stack arguments{Tensor::full({10}, 0)};
    example().bind(arguments, {{"scale", 7L}});
    ASSERT_EQ(arguments.size(), 3U);
    EXPECT_EQ(std::get<std::int64_t>(arguments[1]), 3);
    EXPECT_EQ(std::get<std::int64_t>(arguments[2]), 7);
}

TEST(Schema, ARejectionNamesItsCause) {
    const Tensor x = Tensor::full({10}, 0);
    EXPECT_THAT(rejection({Tensor::full({9}, 0)}),
                AllOf(HasSubstr("f(): argument 'x' at position 0 must be Float(10), not Float(9, "),
                      HasSubstr("Declaration: f(Float(10) x, int n=..., *, Scalar scale=...)")));
    EXPECT_THAT(rejection({x}, {{"scale", true}}), HasSubstr("'scale' must be Scalar, not bool"));
    EXPECT_THAT(rejection({x, 1L, 2.0}), HasSubstr("at most 2 positional arguments, but got 3"));
    EXPECT_THAT(rejection({}), HasSubstr("'x' is missing"));
    EXPECT_THAT(rejection({x, 1L}, {{"n", 2L}}), HasSubstr("'n' is given both"));
    EXPECT_THAT(rejection({x, 1L}, {{"n", 2L}, {"z", 2L}}), HasSubstr("no parameter 'z'"));
}

TEST(Schema, ABadDeclarationIsRefused) {
    EXPECT_THROW((Schema{"f", {{"n", of(integer), 1.5}}}), SchemaError);
    EXPECT_THROW((Schema{"f", {{"n", of(integer)}, {"n", of(integer)}}}), SchemaError);
    EXPECT_THROW((Schema{"f", {{"a", of(integer), 1L, true}, {"b", of(integer)}}}), SchemaError);
}

std::size_t below(std::size_t bound) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, bound));
}

/// Half are tensor types, since that is where the checks differ.
TypePtr some_type(int depth = 2) {
    switch (below(depth > 0 ? 10 : 7)) {
        case 0:
        case 1:
            return of(tensor);
        case 2:
            return tensor_type({});  // Means the same as plain Tensor, but is another object.
        case 3:
            return float_tensor({1 + below(2)});
        case 4:
            return tensor_type({.requires_grad = below(2) == 0});
        case 5:
        case 6:
            return of(static_cast<TypeKind>(below(static_cast<std::size_t>(tensor))));
        case 7:
            return optional_type(some_type(depth - 1));
        case 8:
            return list_type(some_type(0));
        default:
            return tuple_type({some_type(depth - 1)});
    }
}

Value some_value(int depth = 2) {
    switch (below(depth > 0 ? 8 : 6)) {
        case 0:
        case 1:
        case 2:
            return Tensor::full({1 + below(2)}, 0);
        case 3:
            return with_gradient(Tensor::full({1}, 0));
        case 4:
            return Tensor{};
        case 5:
            return std::array<Value, 6>{None{},
                                        true,
                                        1L,
                                        1.0,
                                        std::complex<double>{},
                                        std::make_shared<const std::string>()}
                .at(below(6));
        case 6:
            return list_value(some_type(0), {});
        default:
            return tuple_value({some_value(depth - 1)});
    }
}

/// The bound arguments' types, or the error.
std::string outcome(const Schema& schema, Stack arguments, const Keywords& keywords,
                    ArgumentCheck check) {
    try {
        schema.bind(arguments, keywords, check);
        return "accepted " + to_string(*type_of(tuple_value(arguments)));
    } catch (const SchemaError& error) {
        return error.what();
    }
}

TEST(Schema, AllThreeChecksAcceptAndRejectTheSameCalls) {
    int accepted = 0;
    int wrongly_typed = 0;
    const auto property = [&] {
        const Schema schema{
            "f", {{"a", some_type()}, {"b", optional_type(some_type()), None{}, below(2) == 0}}};
        Stack arguments(below(3));
        std::ranges::generate(arguments, [] { return some_value(); });
        Keywords keywords;
        if (below(3) == 0) {
            keywords[std::string(1, static_cast<char>('a' + below(3)))] = some_value();
        }
        const std::string full = outcome(schema, arguments, keywords, fits_by_full_subtyping);
        RC_ASSERT(outcome(schema, arguments, keywords, fits_with_fast_path) == full);
        RC_ASSERT(outcome(schema, arguments, keywords, fits_by_reference) == full);
        accepted += full.starts_with("accepted") ? 1 : 0;
        wrongly_typed += full.find("must be") != std::string::npos ? 1 : 0;
    };
    ASSERT_TRUE(rc::check(property));  // CTest sets the seed and the number of calls.
    EXPECT_GT(accepted, 0);
    EXPECT_GT(wrongly_typed, 0);
}

}  // namespace
}  // namespace tare::jit

"""The filters and the globals that the templates can use. Importing this loads the plotting library."""

from uuid import uuid4

from stepwell.client.wording import for_learners, goals, mastery_status, outcomes, timing
from stepwell.course.grading.choices import LABELS, strip_label
from stepwell.course.wording import pluralize
from stepwell.lti.people import is_made_up
from stepwell.measurement.calibration import MODELS
from stepwell.paths import rules
from stepwell.studies.report import formats
from stepwell.v1 import assignments_pb2
from stepwell.v1.course_pb2 import Interaction
from stepwell.v1.deliveries_pb2 import DeliveryState
from stepwell.v1.response_pb2 import Origin
from stepwell.v1.simulator_pb2 import CohortStatus
from stepwell_gateway.console.rendering.assets import static_url
from stepwell_gateway.console.rendering.mathml import maths
from stepwell_gateway.console.rendering.page_words import in_page_words
from stepwell_gateway.console.rendering.plots import ability_position, inline_svg
from stepwell_gateway.console.rendering.questions import choice_value, fits_a_menu, quoting, rich, right_answer
from stepwell_gateway.console.rendering.wording import format_time
from stepwell_gateway.console.urls import url

_FILTERS = (
    *(formats.number, formats.count, pluralize, formats.percent, rules.concept_title),
    *(maths, rich, quoting, right_answer, strip_label, inline_svg, ability_position, format_time, in_page_words),
)
# A template calls a filter by its function's name.
FILTERS = {one.__name__: one for one in _FILTERS} | {"mastery": rules.percent}
GLOBALS = {
    "url": url,
    "static": static_url,
    "new_id": lambda: uuid4().hex,
    "outcomes": outcomes,
    "goal_words": goals,
    "mastery_status": mastery_status,
    "timing": timing,
    "learner_words": for_learners,
    "classroom": assignments_pb2,
    "choice_value": choice_value,
    "fits_a_menu": fits_a_menu,
    "is_made_up": is_made_up,
    "letters": LABELS,
    "Interaction": Interaction,
    "Origin": Origin,
    "DeliveryState": DeliveryState,
    "CohortStatus": CohortStatus,
    "item_models": MODELS,
}
